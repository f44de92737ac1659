"""Works a page as its reader would: by pointer and keys, seeing only what it shows."""

from collections import Counter


class Viewer:
    def __init__(self, page):
        self.page = page

    def text(self, selector):
        return self.page.inner_text(selector)

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def painted(self):
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    @property
    def visible(self):
        return tuple(float(self.page.get_attribute("#visible", f"data-{end}")) for end in ("from", "to"))

    @property
    def length(self):
        first, last = self.visible
        return last - first

    def point(self, lane, time, row=0):
        """Where on the screen a lane has a time."""
        label = self.page.locator("#labels .lane", has_text=lane).first
        label.scroll_into_view_if_needed()
        canvas = self.page.locator("#canvas").bounding_box()
        x = canvas["x"] + canvas["width"] * (time - self.visible[0]) / self.length
        return round(x), round(label.bounding_box()["y"] + 24 * row + 12)

    def choose(self, lane, time, row=0):
        self.page.mouse.click(*self.point(lane, time, row))
        return self.text("#details")

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def colours_near(self, point):
        """Of the lanes' pixels within three of a point, as (red, green, blue)."""
        self.painted()
        box = self.page.locator("#canvas").bounding_box()
        read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x - 3, y, 7, 1).data]"
        data = self.page.eval_on_selector("#canvas", read, [point[0] - box["x"], point[1] - box["y"]])
        return {tuple(data[start : start + 3]) for start in range(0, len(data), 4)}

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def column(self, number=1):
        return self.texts(f"#table tbody td:nth-child({number})")

    def totals(self, table):
        """The exact values behind a table's last line."""
        self.tab(table)
        cells = self.page.locator("tfoot td[title]").all()
        return [int(cell.get_attribute("title")) for cell in cells]

    def rows(self, selector):
        """The words of each cell that has any."""
        return [
            [cell.strip() for cell in row.split("\t") if cell.strip()]
            for row in self.texts(f"{selector} tbody tr")
        ]

    def boxes(self, kind=""):
        """The labels in the flame graph, row by row."""
        return [text.split(" · ")[0] for text in self.texts(f"#flame-graph button{kind}")]

    def flame_parts(self):
        """The exact time at the ends of the flame graph, by part."""
        totals = Counter()
        for box in self.page.locator("#flame-graph [data-part]").all():
            totals[box.get_attribute("data-part")] += int(box.get_attribute("data-ns"))
        return totals

    def parts(self):
        items = self.page.locator("#account li").all()
        return {item.get_attribute("data-part"): int(item.get_attribute("data-ns")) for item in items}
