#pragma once

namespace collector {

// Drains from an exit handler too. Called once a driver has started, so that the handler runs before
// the driver's own, after which no timing can be had.
void watch_exits();

}  // namespace collector
