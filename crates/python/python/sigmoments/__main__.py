"""The ``sigmoments`` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Run the command on this process's arguments, and exit with its status."""
    # Python's own handler would hold Ctrl-C back until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(sys.argv))


if __name__ == "__main__":
    main()
