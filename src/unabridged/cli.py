"""The command line."""

import argparse
import sys

import unabridged
from unabridged.render.phrases import coverage_line
from unabridged.render.view import View


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["read"])
    parser.add_argument("file")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--changes", action="store_true")
    args = parser.parse_args()
    try:
        with unabridged.open(args.file) as document:
            sys.stdout.writelines(document.iter_markdown(all=args.all, changes=args.changes))
            print(coverage_line(document.coverage, View(args.all, args.changes)), file=sys.stderr)
    except unabridged.UnabridgedError as error:
        print(error, file=sys.stderr)
        return 2
    return 0
