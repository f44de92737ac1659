// The strip above the timeline: how busy the devices were throughout, and which part is visible.

class Overview {
  constructor(lanes, view) {
    Object.assign(this, {
      view,
      canvas: byId("overview"),
      streams: lanes.filter(({ track }) => track === "stream"),
    });
    this.canvas.onpointerdown = (event) => this.grab(event);
    this.canvas.onpointermove = (event) => this.drag?.(this.timeAt(event));
    this.canvas.onlostpointercapture = () => (this.drag = null);
  }

  timeAt(event) {
    const [first, last] = this.view.bounds;
    return first + ((last - first) * pointerX(event, this.canvas)) / this.canvas.clientWidth;
  }

  /** A drag marks out a new window, and with Shift it moves the present one. A click centres it. */
  grab(event) {
    const { view } = this;
    const [time, all] = [this.timeAt(event), view.bounds[1] - view.bounds[0]];
    this.canvas.setPointerCapture(event.pointerId);
    this.canvas.onpointerup = () => view.centre(time);
    this.drag = (now) => {
      if (Math.abs(now - time) <= all / 300) return;
      this.canvas.onpointerup = null;
      if (event.shiftKey) view.centre(now);
      else view.show([Math.min(time, now), Math.max(time, now)]);
    };
  }

  /** The busy share of each pixel. */
  measure(width) {
    const [first, last] = this.view.bounds;
    const [load, scale] = [new Float64Array(width), width / (last - first)];
    for (const spans of this.streams.flatMap((lane) => [lane.events, lane.groups])) {
      for (let i = 0; i < spans.length; i++) {
        const left = (spans.start[i] - first) * scale;
        const right = Math.max((spans.end[i] - first) * scale, left + 1e-9);
        const density = Math.max((spans.busy(i) * scale) / (right - left), 1e-3);
        for (let x = Math.max(Math.floor(left), 0); x < right && x < width; x++) {
          load[x] += density * (Math.min(right, x + 1) - Math.max(left, x));
        }
      }
    }
    return load;
  }

  paint(theme) {
    const { context, width, height } = surface(this.canvas);
    if (this.load?.length !== width) this.load = this.measure(width);
    context.fillStyle = theme.stripe;
    context.fillRect(0, 0, width, height);
    context.fillStyle = theme.kernels;
    this.load.forEach((load, x) => load && context.fillRect(x, height, 1, -clamp(load * height, 3, height)));
    const [first, last] = this.view.bounds;
    const [left, right] = [this.view.from, this.view.to].map((time) => ((time - first) / (last - first)) * width);
    const frame = [left + 0.5, 0.5, Math.max(right - left - 1, 2), height - 1];
    Object.assign(context, { strokeStyle: theme.text, fillStyle: theme.accent, globalAlpha: 0.14 });
    context.fillRect(...frame);
    context.globalAlpha = 1;
    context.strokeRect(...frame);
  }
}
