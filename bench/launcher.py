"""launcher.py INPUT COMMAND... [&& COMMAND...]

For each count that it reads, runs the commands that often, and prints their CPU seconds and peak kilobytes.
"""

import os
import sys


def _orphans():
    """The usage of each process that a command did not wait for, as `isa` does not for LLVM's."""
    while True:
        try:
            yield os.wait4(-1, 0)[2]
        except ChildProcessError:
            return


def main(source: str, words: list[str]) -> None:
    commands = [command.strip("\0").split("\0") for command in "\0".join(words).split("&&")]
    streams = [(os.POSIX_SPAWN_OPEN, 0, source, os.O_RDONLY, 0), (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    for count in sys.stdin:
        seconds = peak = 0
        for command in commands * int(count):
            _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=streams), 0)
            if os.WIFSIGNALED(status):
                os.kill(os.getpid(), os.WTERMSIG(status))
            if status:
                sys.exit(os.waitstatus_to_exitcode(status))
            usages = [usage, *_orphans()]
            seconds += sum(each.ru_utime + each.ru_stime for each in usages)
            peak = max(peak, sum(each.ru_maxrss for each in usages))
        print(seconds, peak, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
