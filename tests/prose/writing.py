"""Notebooks that have run, with some prose at the end."""

from grader.evidence.text import read_prose, sentences_of
from grader.intake.notebook import Cell

MODELS = "models = [LinearRegression(), DecisionTreeRegressor(), RandomForestRegressor(), SVR()]"


def md(source):
    return Cell(number=0, kind="markdown", source=source)


def code(source, printed="", stream="stdout"):
    outputs = [{"output_type": "stream", "name": stream, "text": printed}] if printed else []
    return Cell(number=0, kind="code", source=source, outputs=outputs)


def numbered(*cells):
    return [cell.model_copy(update={"number": i}) for i, cell in enumerate(cells, 1)]


def read(*cells, given=()):
    cells = numbered(*cells)
    return read_prose(cells, sentences_of(cells, list(given)))


def after_models(*parts, given=()):
    cells = [md(part) if isinstance(part, str) else part for part in parts]
    return read(code(MODELS), *cells, given=given)
