"""A replay's page, as a browser would take it apart."""

import base64
from html.parser import HTMLParser

import numpy as np

from afrda_segmentation.images import decode_rgb


class Page(HTMLParser):
    def __init__(self, out):
        super().__init__()
        self.elements, self.rows, self.text = [], [], ""
        self.feed((out / "replay.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self.rows += [[]] * (tag == "tr")

    def handle_data(self, data):
        self.text += data
        if data.strip() and "td" in [tag for tag, _ in self.elements[-1:]]:
            self.rows[-1].append(data)

    def all(self, name):
        return [attributes for tag, attributes in self.elements if tag == name]

    @property
    def stops(self):
        """Each one's time, length and reason."""
        return self.rows[1:]

    @property
    def pictures(self):
        files = (base64.b64decode(image["src"].partition(",")[2]) for image in self.all("img"))
        return [decode_rgb(np.frombuffer(file, np.uint8), "a stop") for file in files]
