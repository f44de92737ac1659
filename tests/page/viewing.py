"""Works a page as its reader would: by pointer and keys, seeing only what it shows."""

from collections import Counter

READ_PIXELS = """(canvas, [x, y]) => {
  const copy = new OffscreenCanvas(7, 1).getContext('2d');
  copy.drawImage(canvas, 3 - Math.floor(x), -Math.floor(y));
  return [...copy.getImageData(0, 0, 7, 1).data];
}"""
"""From a copy, since the browser complains of a canvas that is read twice."""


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
        data = self.page.eval_on_selector("#canvas", READ_PIXELS, [point[0] - box["x"], point[1] - box["y"]])
        return {tuple(data[start : start + 3]) for start in range(0, len(data), 4)}

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def column(self, number=1):
        return self.texts(f"#table tbody td:nth-child({number})")

    def totals(self, table):
        """The exact values behind a table's last line."""
        self.tab(table)
        cells = self.page.locator("#table tfoot td[data-value]").all()
        return [int(cell.get_attribute("data-value")) for cell in cells]

    def rows(self, selector):
        """The words of each cell that has any."""
        return [
            [cell.strip() for cell in row.split("\t") if cell.strip()]
            for row in self.texts(f"{selector} tbody tr")
        ]

    def tip(self, selector):
        """Scrolling hides a tip, so that comes first."""
        target = self.page.locator(selector).first
        target.scroll_into_view_if_needed()
        self.painted()
        target.hover()
        return self.text("#tip")

    def values(self, table):
        """The exact figures of each row that is shown, by its first cell."""
        figures = "[...row.querySelectorAll('[data-value]')].map(cell => Number(cell.dataset.value))"
        read = f"rows => rows.map(row => [row.cells[0].innerText, {figures}])"
        return dict(self.page.eval_on_selector_all(f"{table} tbody tr:not(.under)", read))

    def settled(self):
        """Totals and the address follow the view once it rests."""
        self.page.wait_for_selector("#stretch[aria-busy=false]")
        return self

    def fragment(self, holding):
        self.page.wait_for_url(lambda url: holding in url, wait_until="commit")
        return "#" + self.page.url.partition("#")[2]

    def copied(self):
        self.page.context.grant_permissions(["clipboard-read"])
        return self.page.evaluate("navigator.clipboard.readText()")

    @property
    def focused(self):
        return self.page.evaluate("document.activeElement.innerText")

    def is_marked(self, lane, time):
        """Whether the bar there is underlined in magenta."""
        x, y = self.point(lane, time)
        return any(red > blue > 1.5 * green for red, green, blue in self.colours_near((x, y + 8)))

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
