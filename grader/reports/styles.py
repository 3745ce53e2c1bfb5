"""The part of a notebook's own styling that a page keeps: colours, weight and alignment."""

import re

_PROPERTIES = {
    *("color", "background", "background-color"),
    *("font-weight", "font-style", "text-align", "text-decoration"),
}
_VALUE = re.compile(r"(?:(?:rgba?|hsla?|linear-gradient)\(|[\w\s#%.,)-]){1,300}+", re.ASCII)
_TABLE_SELECTOR = re.compile(r"#(T_[\w-]+)((?:\s+[a-z]*(?:\.[\w-]+)*){0,3})")
_MAX_SEARCHES = 30


def safe_style(declarations: str) -> str:
    """The declarations that can neither load anything nor move anything."""
    kept = {}
    for declaration in declarations.replace("!important", "").split(";"):
        name, _, value = (part.strip() for part in declaration.lower().partition(":"))
        if name in _PROPERTIES and _VALUE.fullmatch(value):
            kept[name] = value
    return ";".join(f"{name}:{value}" for name, value in kept.items())


def with_table_styles_inline(html: str) -> str:
    """HTML with the style sheet of a pandas `Styler` moved on to the cells that it styles."""
    if "#T_" not in html:
        return html
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(html, "html.parser")
    by_id = {element["id"]: element for element in soup.find_all(id=True)}
    searches = 0
    for rule in "".join(sheet.get_text() for sheet in soup.find_all("style")).split("}"):
        selectors, _, declarations = rule.partition("{")
        style = safe_style(declarations)
        for selector in selectors.split(","):
            match = _TABLE_SELECTOR.fullmatch(" ".join(selector.split()))
            if not (style and match and (element := by_id.get(match[1]))):
                continue
            searches += bool(match[2])
            if match[2] and (searches > _MAX_SEARCHES or re.search(r"\.[\d-]", match[2])):
                continue
            for each in element.select(match[2]) if match[2] else [element]:
                each["style"] = safe_style(f"{each.get('style', '')};{style}")
    return str(soup)
