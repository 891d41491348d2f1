"""launcher.py INPUT COMMAND... [&& COMMAND...]

For each count that it reads, runs the commands that often, and prints their CPU seconds and peak kilobytes.
"""

import os
import sys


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
            seconds += usage.ru_utime + usage.ru_stime
            peak = max(peak, usage.ru_maxrss)
        print(seconds, peak, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
