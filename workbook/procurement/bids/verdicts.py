"""The columns and formulas by which offers are judged.

Saying less never helps a bid: whatever a flag checks is also flagged where it is left out.
"""

from ...formats.xlsx.styles import AMOUNT
from ...model.declare import FAIL, PASS
from ...model.fields.field import YES_NO
from ..requirements import Direction
from .bid_tables import Column
from .questions import MEASURED, QUOTED

NOT_ANSWERED, NOT_JUDGED, INCOMPLETE = "not answered", "not judged", "incomplete"
# The variants of row. A part is one rate of the mixed load. The buyer's rows are asked for information.
FIGURE, SAVE, CAPACITY_ROW, MIXED, PART, BUYERS = "figure", "save", "capacity", "mixed", "part", "buyers"
# The buyer's own requirements: with a threshold, without one, and about a rate that another row offers.
OWN_NUMBER, OWN_YES, OWN_RATE = "own_number", "own_yes", "own_rate"

_WITH_A_NUMBER = (FIGURE, SAVE, CAPACITY_ROW, PART, BUYERS, OWN_NUMBER)
_OWN = (OWN_NUMBER, OWN_YES, OWN_RATE)
_SUPPLIER = Column("supplier", "Supplier", width=16, fixed=True)
_ID = Column("id", "ID", width=17, fixed=True)
_UNIT = Column("unit", "Unit", width=7, fixed=True)
_SEPARATE = "separate maxima do not meet it"
_AT_MOST = f'required.direction="{Direction.AT_MOST.value}"'


def _numeric(formula: str, **others: str) -> dict[str, str]:
    """A formula for the rows that have a number, and those of the rows that differ."""
    return {**dict.fromkeys((*_WITH_A_NUMBER, OWN_RATE), formula), MIXED: '""', OWN_YES: '""', **others}


def _figure(row: str) -> str:
    """The number that counts in a row of results, quoted or measured; 0 if it has none."""
    return f"(N({row}.quoted)+N({row}.measured))"


def _has_figure(row: str) -> str:
    return f"OR(ISNUMBER({row}.quoted),ISNUMBER({row}.measured))"


def _quoted(claimed: str, quoted: str) -> str:
    return f"""IF(ISNUMBER(offer.claimed),IF(lacks="","",{claimed}),
                  IF(ISNUMBER(offer.quoted),{quoted},""))"""


def _measured(claimed: str) -> str:
    return f'IF(AND(ISNUMBER(offer.claimed),lacks=""),{claimed},"")'


_FIGURE, _WRITES, _ALONE = map(_figure, ("row", "writes", "alone"))
_HAS_FIGURE = _has_figure("row")
_RESULT = f'IF(ISNUMBER(margin),IF(margin>=0,"{PASS}","{FAIL}"),"{NOT_ANSWERED}")'
_REASON = f"""
    IF(ISNUMBER(margin),
       IF(margin<0,ROUNDUP(ROUND(-100*margin,7),1)&IF({_AT_MOST},"% over the limit","% short"),
          IF(margin<0.001,"nothing to spare",ROUNDDOWN(ROUND(100*margin,7),1)&"% to spare")),
    IF(N(required.threshold)<=0,"the threshold is not a number above 0",
    IF(offer.quoted&offer.claimed<>"","the offer is not a number",
    IF(offer.unread<>"",offer.unread,"no figure given"))))"""
_ALTERED = """IF(offer.altered="","","Judged by our threshold, though their sheet reads "&offer.altered&". ")
              &IF(offer.remarks="","",offer.remarks&" ")"""
_UNREAD = 'IF(offer.unread<>"",offer.unread,"no answer given")'
_OWN_AMOUNT = f'TRIM({_FIGURE}&IF(unit="%",""," ")&unit)'
_OWN_RESULT = f"""IF(AND({_HAS_FIGURE},ISNUMBER(required.threshold)),
    IF(ROUND(IF({_AT_MOST},-1,1)*({_FIGURE}-required.threshold),9)>=0,"{PASS}","{FAIL}"),"{NOT_ANSWERED}")"""
_ON_ITS_SCALE = f"""IF(result="{PASS}",
    IF(AND(ISNUMBER(required.best),N(required.best)<>N(required.threshold)),
       MAX(0,MIN(1,({_FIGURE}-required.threshold)/(required.best-required.threshold))),1),0)"""
_EARNS = f'IF(AND(ISNUMBER(required.best),result="{PASS}"),", and earns "&ROUND(100*share,0)&"% of the weight","")'
_FLAGS = f"""
    IF(lacks="","",IF(offer.status="","Not said to be quoted or measured, with ","Said to be measured, with ")
                   &lacks&": counts as quoted. ")
    &IF(AND(ISNUMBER(margin),required.under_load="yes",N(required.clients)>0),
        IF(ISNUMBER(offer.clients),
           IF(offer.clients<required.clients,
              "Shown with "&offer.clients&" of the "&required.clients&" clients required. ",
           IF(AND(required.clients=1,offer.clients>1),
              "Shown with "&offer.clients&" clients, but required of a single one. ","")),
           "No client count is given. "),"")
    &{_ALTERED}"""
_TOO_QUICK = f"""
    IF(ISNUMBER(margin),
       IF({_WRITES}>0,
          IF(ROUND({_FIGURE}*{_WRITES}/(required.size*1000),2)<1,
             "At its own write burst rate, this save takes "&ROUND(required.size*1000/{_WRITES},1)&" s. ",""),
          IF(writes.result="{NOT_ANSWERED}","No write burst rate is given to check it by. ","")),"")"""
_ABOVE_ALONE = f"""IF(ISNUMBER(margin),
    IF({_has_figure("alone")},
       IF(ROUND({_FIGURE}-{_ALONE},9)>0,"It is above the rate that is offered with no other load. ",""),
       "No rate with no other load is given to check it by. "),"")"""
_IS_OPEN = f'OR(flags<>"",NOT({_HAS_FIGURE}))'

# fmt: off
REQUIRED = (
    _ID,
    Column("title", "Requirement", width=40, fixed=True),
    Column("direction", "Limit", width=10, fixed=True),
    Column("threshold", "Required", {MIXED: '""', OWN_YES: '""'}, digits=AMOUNT, width=14),
    _UNIT,
    Column("clients", "Clients", digits="#,##0", words="Of the jobs that state their nodes"),
    Column("under_load", "Needs a window and clients", width=14, fixed=True),
    Column("size", "Size of a save (TB)", digits="0.0##", fixed=True),
    Column("level", "Level", width=11, fixed=True),
    Column("weight", "Weight", digits="0.0#", width=7, only=_OWN, words="Of a should"),
    Column("best", "Best", digits=AMOUNT, only=(OWN_NUMBER, OWN_RATE), words="Earns the whole weight, on a scale"),
)

OFFERS = (
    _SUPPLIER,
    _ID,
    Column("quoted", "Quoted", digits=AMOUNT, only=_WITH_A_NUMBER),
    Column("claimed", "Said to be measured", digits=AMOUNT, only=_WITH_A_NUMBER, words="Counts if both are given"),
    _UNIT,
    Column("together", "Yes or no", width=9, choices=YES_NO, only=(MIXED, OWN_YES)),
    Column("status", "Said to be", width=9, choices=(QUOTED, MEASURED), only=_WITH_A_NUMBER),
    Column("source", "Source", width=26),
    Column("date", "Configuration date", width=13),
    Column("window", "Window"),
    Column("clients", "Clients", width=8, digits="#,##0"),
    Column("remarks", "Their notes and comments", width=24, fixed=True, private=True),
    Column("unread", "Not read", width=20, fixed=True, private=True),
    Column("altered", "Their sheet requires", width=18, fixed=True),
    Column("place", "In their file", width=13, fixed=True),
)

RESULTS = (
    _SUPPLIER,
    _ID,
    Column("lacks", "Measured with", width=13,
           formula=_numeric("""IF(OR(ISNUMBER(offer.claimed),AND(ISNUMBER(offer.quoted),offer.status="")),
               MID(IF(offer.source="",", no source","")&IF(offer.date="",", no date","")
                   &IF(AND(required.under_load="yes",offer.window=""),", no window",""),3,99),"")""")),
    Column("quoted", "Quoted", digits=AMOUNT, words="Or said to be measured, without evidence",
           formula=_numeric(_quoted("offer.claimed", "offer.quoted"),
                            capacity=_quoted("tier.usable", "tier.usable"), own_rate='""')),
    Column("measured", "Measured", digits=AMOUNT, words="With its source, date and window",
           formula=_numeric(_measured("offer.claimed"), capacity=_measured("tier.usable"),
                            own_rate="rate.measured")),
    _UNIT,
    Column("margin", "Margin", digits="0.00%", words="Offer ÷ required − 1; the other way round for a time",
           formula=_numeric(f"""IF(AND({_HAS_FIGURE},N(required.threshold)>0),
               ROUND(IF({_AT_MOST},-1,1)*({_FIGURE}/required.threshold-1),9),"")""")),
    Column("result", "Result", width=13,
           formula=_numeric(
               _RESULT,
               own_number=_OWN_RESULT,
               own_yes=f'IF(offer.together="yes","{PASS}",IF(offer.together="no","{FAIL}","{NOT_ANSWERED}"))',
               own_rate=_OWN_RESULT,
               buyers=f'"{NOT_JUDGED}"',
               part=f"""IF(OR(whole.together="yes",N(margin)<0),{_RESULT},
                           IF(AND(whole.together="no",ISNUMBER(margin)),"{FAIL}","{NOT_ANSWERED}"))""",
               mixed=f"""IF(OR(offer.together="no",COUNTIF(parts.result,"{FAIL}")>0),"{FAIL}",
                            IF(COUNTIF(parts.result,"{PASS}")=ROWS(parts.result),"{PASS}","{NOT_ANSWERED}"))""")),
    Column("reason", "Reason", width=32,
           formula=_numeric(
               _REASON,
               own_number=f'IF(result="{NOT_ANSWERED}",{_UNREAD},"offers "&{_OWN_AMOUNT}&{_EARNS})',
               own_yes=f'IF(result="{NOT_ANSWERED}",{_UNREAD},"answers "&offer.together)',
               own_rate=f"""IF(result="{NOT_ANSWERED}",rate.id&" is not given as measured",
                               "measured "&{_OWN_AMOUNT}&{_EARNS})""",
               buyers='"the buyer answers for this"',
               capacity=f'IF(tier.obstacle="",{_REASON},tier.obstacle)',
               part=f"""IF(AND(ISNUMBER(margin),N(margin)>=0,whole.together<>"yes"),
                           "not said to be held at the same time as the others",{_REASON})""",
               mixed=f"""IF(offer.together="no","not held at the same time; {_SEPARATE}",
                   IF(result="{FAIL}","a rate falls short while the others run",
                   IF(result="{PASS}","every rate is held at the same time",
                   IF(COUNT(parts.margin)=0,"no rates held at the same time; {_SEPARATE}",
                   IF(offer.together="yes","a rate is missing",
                      "does not say that the rates are held at the same time")))))""")),
    Column("flags", "Flags", width=44,
           formula={
               FIGURE: f"TRIM({_FLAGS})",
               **dict.fromkeys((*_OWN, BUYERS), f"TRIM({_ALTERED})"),
               SAVE: f"TRIM({_FLAGS}&{_TOO_QUICK})",
               CAPACITY_ROW: f"TRIM({_FLAGS}&tier.doubts)",
               PART: f"""TRIM({_FLAGS}&{_ABOVE_ALONE}
                              &IF(OR(LOWER(offer.source)<>LOWER(whole.source),LOWER(offer.date)<>LOWER(whole.date)),
                                  "Its source or date is not that of the other rates: is it one run?",""))""",
               MIXED: f"""TRIM({_ALTERED}&IF(
                   AND(offer.together="yes",SUM(parts.as_alone)=ROWS(parts.as_alone)),
                   "Every rate equals its separate maximum: ask for the mixed run.",""))""",
           }),
    Column("as_alone", "Same as alone", width=8, digits="0", words="1 if above the limit, and equal", printed=False,
           formula=_numeric('""', part=f"IF(AND(N(margin)>0,{_FIGURE}={_ALONE}),1,0)")),
    Column("flagged", "Flagged", width=8, digits="0", words="Or left without an answer", printed=False,
           formula=_numeric(f"IF({_IS_OPEN},1,0)",
                            **dict.fromkeys((OWN_RATE, BUYERS), 'IF(flags="",0,1)'),
                            own_yes='IF(OR(flags<>"",offer.together=""),1,0)',
                            mixed='IF(OR(flags<>"",offer.together="",SUM(parts.flagged)>0),1,0)')),
    Column("numbered", "Counts", width=8, digits="0", words="0 for a part of a requirement", fixed=True,
           printed=False),
    Column("binding", "Must", width=8, digits="0", words="0 for all but a must", fixed=True, printed=False),
    Column("share", "Share earned", width=8, digits="0%", words="Of a should's weight", printed=False,
           formula=_numeric('""', own_number=_ON_ITS_SCALE, own_rate=_ON_ITS_SCALE,
                            own_yes=f'IF(result="{PASS}",1,0)')),
    Column("earned", "Weight earned", width=8, digits="0.0#", printed=False,
           formula=_numeric('""', **dict.fromkeys(_OWN, "share*N(required.weight)"))),
    Column("verdict", "Verdict", f'result&IF(AND(flagged=1,result<>"{NOT_ANSWERED}"),", flagged","")', width=14,
           printed=False),
    Column("in_full", "In full", 'TRIM(result&": "&reason&". "&flags)', width=70, printed=False),
)

BIDS = (
    _SUPPLIER,
    Column("product", "Product", fixed=True),
    Column("file", "File", fixed=True),
    Column("fingerprint", "Fingerprint on their sheet", fixed=True),
    Column("ours", "Fingerprint of the tender", fixed=True),
    Column("earlier", "Of an earlier model", digits="0", words="1 if an earlier model made the sheet", fixed=True),
    Column("standing", "Sheet",
           formula="""IF(fingerprint="","no fingerprint: judged by our thresholds",
                      IF(fingerprint<>ours,"for another inventory: judged by our thresholds",
                      IF(SUMPRODUCT(--(offers.altered<>""))=0,"as issued",
                      IF(earlier=1,"of an earlier model: judged by our thresholds",
                         "edited: judged by our thresholds"))))"""),
    *(Column(name, label, f'COUNTIFS(results.result,"{result}",results.binding,1)', digits="0")
      for name, label, result in (("passed", "Passed", PASS), ("failed", "Failed", FAIL),
                                  ("not_answered", "Not answered", NOT_ANSWERED))),
    Column("remarks", "Remarks on the whole bid", fixed=True, private=True),
    Column("flagged", "Flagged", 'COUNTIFS(results.flagged,1,results.numbered,1)+IF(remarks="",0,1)', digits="0",
           words="Requirements that are flagged or unanswered, and one more if the whole bid has remarks"),
    Column("gaps", "Not compared", digits="0", words="The inventory gives them no threshold", fixed=True),
    Column("essential", "Of those, essential", digits="0", words="No bid passes without them", fixed=True),
    Column("result", "Result", words="The worst of its musts",
           formula=f"""IF(failed>0,"{FAIL}",IF(not_answered>0,"{NOT_ANSWERED}",
                       IF(essential>0,"{INCOMPLETE}","{PASS}")))"""),
    Column("tally", "Requirements",
           formula="""passed&" pass, "&failed&" fail, "&not_answered&" not answered"
                      &IF(gaps>0,", "&gaps&" not compared","")&"; "&flagged&" flagged"
                   """),
)
# fmt: on
