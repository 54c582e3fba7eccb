"""The columns and formulas by which offers are judged."""

from ...formats.xlsx.styles import AMOUNT
from ...model.declare import FAIL, PASS
from ...model.fields.field import YES_NO
from ..requirements import Direction
from .bid_tables import Column

NOT_ANSWERED, INCOMPLETE = "not answered", "incomplete"
# The variants of row. A part is one rate of the mixed load. A drain is a save that must keep to a pause as well.
FIGURE, SAVE, DRAIN, CAPACITY_ROW, MIXED, PART = "figure", "save", "drain", "capacity", "mixed", "part"
OWN_NUMBER, OWN_YES = "own_number", "own_yes"  # the buyer's own requirements, with a threshold and without

_WITH_A_NUMBER = (FIGURE, SAVE, DRAIN, CAPACITY_ROW, PART, OWN_NUMBER)
_OWN = (OWN_NUMBER, OWN_YES)
_SUPPLIER = Column("supplier", "Supplier", width=16, fixed=True)
_ID = Column("id", "ID", width=17, fixed=True)
_UNIT = Column("unit", "Unit", width=7, fixed=True)
_SEPARATE = "separate maxima do not meet it"
_AT_MOST = f'required.direction="{Direction.AT_MOST.value}"'


def _numeric(formula: str, **others: str) -> dict[str, str]:
    """A formula for the rows that have a number, and those of the rows that differ."""
    return {**dict.fromkeys(_WITH_A_NUMBER, formula), MIXED: '""', OWN_YES: '""', **others}


def _quoted(claimed: str, quoted: str) -> str:
    return f"""IF(ISNUMBER(offer.claimed),IF(lacks="","",{claimed}),
                  IF(ISNUMBER(offer.quoted),{quoted},""))"""


def _measured(claimed: str) -> str:
    return f'IF(AND(ISNUMBER(offer.claimed),lacks=""),{claimed},"")'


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
_OWN_FIGURE = "(N(quoted)+N(measured))"
_OWN_AMOUNT = f'TRIM({_OWN_FIGURE}&IF(unit="%",""," ")&unit)'
_OWN_RESULT = f"""IF(AND(OR(ISNUMBER(quoted),ISNUMBER(measured)),ISNUMBER(required.threshold)),
    IF(ROUND(IF({_AT_MOST},-1,1)*({_OWN_FIGURE}-required.threshold),9)>=0,"{PASS}","{FAIL}"),"{NOT_ANSWERED}")"""
_FLAGS = f"""
    IF(lacks="","","Said to be measured, with "&lacks&": counts as quoted. ")
    &IF(AND(ISNUMBER(margin),required.under_load="yes"),
        IF(ISNUMBER(offer.clients),
           IF(offer.clients<N(required.clients),
              "Shown with "&offer.clients&" of the "&required.clients&" clients required. ",
           IF(AND(N(required.clients)=1,offer.clients>1),
              "Shown with "&offer.clients&" clients, but required of a single one. ","")),
        IF(AND(ISNUMBER(offer.claimed),N(required.clients)>0),"Measured with no client count. ","")),"")
    &{_ALTERED}"""
_WRITE_RATE = "(N(writes.quoted)+N(writes.measured))"
_TOO_QUICK = f"""
    IF(AND(ISNUMBER(margin),{_WRITE_RATE}>0),
       IF(ROUND((N(quoted)+N(measured))*{_WRITE_RATE}/(required.size*1000),2)<1,
          "At its own write burst rate, this save takes "&ROUND(required.size*1000/{_WRITE_RATE},1)&" s. ",
          ""),"")"""
_ABOVE_ALONE = """IF(AND(ISNUMBER(margin),ISNUMBER(alone.margin)),
    IF(margin>alone.margin,"It is above the rate that is offered with no other load. ",""),"")"""

# fmt: off
REQUIRED = (
    _ID,
    Column("title", "Requirement", width=40, fixed=True),
    Column("direction", "Limit", width=10, fixed=True),
    Column("threshold", "Required", {PART: "alone.threshold", MIXED: '""', OWN_YES: '""'}, digits=AMOUNT,
           width=14),
    _UNIT,
    Column("clients", "Clients", digits="#,##0", words="Of the jobs that state their nodes"),
    Column("under_load", "Needs a window and clients", width=14, fixed=True),
    Column("size", "Size of a save (TB)", digits="0.0##", fixed=True),
    Column("level", "Level", width=7, fixed=True),
    Column("weight", "Weight", digits="0.0#", width=7, only=_OWN, words="Of a should"),
)

OFFERS = (
    _SUPPLIER,
    _ID,
    Column("quoted", "Quoted", digits=AMOUNT, only=_WITH_A_NUMBER),
    Column("claimed", "Said to be measured", digits=AMOUNT, only=_WITH_A_NUMBER, words="Counts if both are given"),
    _UNIT,
    Column("together", "Yes or no", width=9, choices=YES_NO, only=(MIXED, OWN_YES)),
    Column("source", "Source", width=26),
    Column("date", "Configuration date", width=13),
    Column("window", "Window"),
    Column("clients", "Clients", width=8, digits="#,##0"),
    Column("remarks", "Their notes and comments", width=24, fixed=True),
    Column("unread", "Not read", width=20, fixed=True),
    Column("altered", "Their sheet requires", width=18, fixed=True),
    Column("place", "In their file", width=13, fixed=True),
)

RESULTS = (
    _SUPPLIER,
    _ID,
    Column("lacks", "Measured with", width=13,
           formula=_numeric("""IF(ISNUMBER(offer.claimed),
               MID(IF(offer.source="",", no source","")&IF(offer.date="",", no date","")
                   &IF(AND(required.under_load="yes",offer.window=""),", no window",""),3,99),"")""")),
    Column("quoted", "Quoted", digits=AMOUNT, words="Or said to be measured, without evidence",
           formula=_numeric(_quoted("offer.claimed", "offer.quoted"),
                            capacity=_quoted("tier.usable", "tier.usable"))),
    Column("measured", "Measured", digits=AMOUNT, words="With its source, date and window",
           formula=_numeric(_measured("offer.claimed"), capacity=_measured("tier.usable"))),
    _UNIT,
    Column("margin", "Margin", digits="0.00%", words="Offer ÷ required − 1; the other way round for a time",
           formula=_numeric(f"""IF(AND(OR(ISNUMBER(quoted),ISNUMBER(measured)),N(required.threshold)>0),
               ROUND(IF({_AT_MOST},-1,1)*((N(quoted)+N(measured))/required.threshold-1),9),"")""")),
    Column("result", "Result", width=13,
           formula=_numeric(
               _RESULT,
               own_number=_OWN_RESULT,
               own_yes=f'IF(offer.together="yes","{PASS}",IF(offer.together="no","{FAIL}","{NOT_ANSWERED}"))',
               drain=f"""IF(OR(pause.result="{PASS}",N(margin)<0),{_RESULT},pause.result)""",
               part=f"""IF(OR(whole.together="yes",N(margin)<0),{_RESULT},
                           IF(AND(whole.together="no",ISNUMBER(margin)),"{FAIL}","{NOT_ANSWERED}"))""",
               mixed=f"""IF(OR(offer.together="no",COUNTIF(parts.result,"{FAIL}")>0),"{FAIL}",
                            IF(COUNTIF(parts.result,"{PASS}")=ROWS(parts.result),"{PASS}","{NOT_ANSWERED}"))""")),
    Column("reason", "Reason", width=32,
           formula=_numeric(
               _REASON,
               own_number=f'IF(result="{NOT_ANSWERED}",{_UNREAD},"offers "&{_OWN_AMOUNT})',
               own_yes=f'IF(result="{NOT_ANSWERED}",{_UNREAD},"answers "&offer.together)',
               drain=f'IF(result={_RESULT},{_REASON},"the pause: "&pause.reason)',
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
               **dict.fromkeys((FIGURE, OWN_NUMBER), f"TRIM({_FLAGS})"),
               OWN_YES: f"TRIM({_ALTERED})",
               **dict.fromkeys((SAVE, DRAIN), f"TRIM({_FLAGS}&{_TOO_QUICK})"),
               CAPACITY_ROW: f"TRIM({_FLAGS}&tier.doubts)",
               PART: f"""TRIM({_FLAGS}&{_ABOVE_ALONE}
                              &IF(OR(LOWER(offer.source)<>LOWER(whole.source),LOWER(offer.date)<>LOWER(whole.date)),
                                  "Its source or date is not that of the other rates: is it one run?",""))""",
               MIXED: f"""TRIM({_ALTERED}&IF(
                   AND(offer.together="yes",SUM(parts.as_alone)=ROWS(parts.as_alone)),
                   "Every rate equals its separate maximum: ask for the mixed run.",""))""",
           }),
    Column("as_alone", "Same as alone", width=8, digits="0", words="1 if above the limit by as much", printed=False,
           formula=_numeric('""', part="IF(AND(N(margin)>0,margin=alone.margin),1,0)")),
    Column("flagged", "Flagged", width=8, digits="0", printed=False,
           formula=_numeric('IF(flags="",0,1)', own_yes='IF(flags="",0,1)',
                            drain='IF(flags&pause.flags="",0,1)',
                            mixed='IF(AND(flags="",SUM(parts.flagged)=0),0,1)')),
    Column("numbered", "Counts", width=8, digits="0", words="0 for a part of a requirement", fixed=True,
           printed=False),
    Column("binding", "Must", width=8, digits="0", words="0 for a part, and for a should", fixed=True, printed=False),
    Column("earned", "Weight earned", width=8, digits="0.0#", printed=False,
           formula=_numeric('""', **dict.fromkeys(_OWN, f'IF(result="{PASS}",N(required.weight),0)'))),
    Column("verdict", "Verdict", 'result&IF(flagged=1,", flagged","")', width=14, printed=False),
    Column("in_full", "In full", 'TRIM(result&": "&reason&". "&flags)', width=70, printed=False),
)

BIDS = (
    _SUPPLIER,
    Column("product", "Product", fixed=True),
    Column("file", "File", fixed=True),
    Column("fingerprint", "Fingerprint on their sheet", fixed=True),
    Column("ours", "Fingerprint of the inventory", fixed=True),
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
    Column("remarks", "Remarks on the whole bid", fixed=True),
    Column("flagged", "Flagged", 'COUNTIFS(results.flagged,1,results.numbered,1)+IF(remarks="",0,1)', digits="0",
           words="Requirements, and one more if the whole bid has remarks"),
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
