"""Waiting for a change that matters to a build."""

from __future__ import annotations

import os

import watchfiles

from shadewright.build.files import Files


def wait_for_change(files: Files) -> None:
    """Returns once a file that the build read has other text, or one that it looked for in vain has appeared."""
    while True:
        folders = _folders(files)
        # The first timeout catches what changed before the watch began.
        events = watchfiles.watch(
            *folders, watch_filter=None, recursive=False, step=20, rust_timeout=100, yield_on_timeout=True
        )
        try:
            for index, changes in enumerate(events):
                if changes or not index:
                    if files.have_changed():
                        return
                    if _folders(files) != folders:
                        break
        except FileNotFoundError:  # a folder went before it could be watched
            continue


def _folders(files: Files) -> set[str]:
    """The nearest folder that exists above each path and above where it leads, and the parent of each."""
    folders = set()
    for path in files.paths():
        for folder in {os.path.dirname(os.path.abspath(path)), os.path.dirname(os.path.realpath(path))}:
            while not os.path.isdir(folder) and folder != os.path.dirname(folder):
                folder = os.path.dirname(folder)
            folders |= {folder, os.path.dirname(folder)}
    return folders
