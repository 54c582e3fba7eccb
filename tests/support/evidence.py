from workbook.evidence.source import read_source


def read_evidence(path):
    return read_source(path).readings
