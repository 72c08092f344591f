import sys

from unabridged.cli import main

sys.exit(main())
