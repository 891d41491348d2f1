"""Lanes in lockstep. Each is a greenlet that stops at every block and at every operation across lanes."""

from greenlet import getcurrent, greenlet


class Lane:
    def __init__(self, index, registers=None, **facts):
        self.index = index  # in its wave
        self.registers = registers or {}
        self.helper = self.killed = False
        self.exports = {}
        self.corners = {}
        self.position = (0, 0)  # the block, and how many stops it has made there
        self.waiting = None
        self.__dict__.update(facts)

    def meet(self, operation, arguments):
        """Waits for the lanes that are at the same place. `operation({index: arguments})` gives {index: result}."""
        self.position = (self.position[0], self.position[1] + 1)
        self.waiting = operation, arguments
        return getcurrent().parent.switch()


def current_lane():
    return getcurrent().lane


def barrier(arguments):
    return dict.fromkeys(arguments)


def run_waves(waves, body):
    """The lanes that are earliest in the code go first, so those that parted come together again."""
    threads = {lane: greenlet(body) for wave in waves for lane in wave}

    def resume(lane, value):
        lane.waiting, threads[lane].lane = None, lane
        threads[lane].switch(value)

    def release(lanes):
        results = lanes[0].waiting[0]({lane.index: lane.waiting[1] for lane in lanes})
        for lane in lanes:
            resume(lane, results[lane.index])

    for lane in threads:
        resume(lane, lane)
    while any(lane.waiting for lane in threads):
        for wave in waves:
            while ready := [lane for lane in wave if lane.waiting and lane.waiting[0] is not barrier]:
                first = min(lane.position for lane in ready)
                release([lane for lane in ready if lane.position == first])
        for lane in [lane for lane in threads if lane.waiting]:
            release([lane])
