"""`python -m treeoracle` is the command `treeoracle`."""

import sys

from .cli.main import main

sys.exit(main())
