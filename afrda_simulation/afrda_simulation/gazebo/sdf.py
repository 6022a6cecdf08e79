"""Building SDF from Python values, so that paths and names are always escaped."""

from xml.etree.ElementTree import Element


def tag(name: str, /, *children: Element, **fields: object) -> Element:
    """Each field becomes a child element or, if its name ends in an underscore, an attribute."""
    element = Element(name)
    for key, value in fields.items():
        text = " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
        if key.endswith("_"):
            element.set(key[:-1], text)
        else:
            element.append(Element(key))
            element[-1].text = text.lower() if isinstance(value, bool) else text
    element.extend(children)
    return element


def system(name: str, *children: Element, **fields: object) -> Element:
    """A Gazebo system plug-in, by its class name."""
    library = "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in name)
    names = {"filename_": f"gz-sim{library}-system", "name_": f"gz::sim::systems::{name}"}
    return tag("plugin", *children, **names, **fields)


def geometry(shape: str, **dimensions: object) -> Element:
    return tag("geometry", tag(shape, **dimensions))
