import sys

from goalgate.cli.main import main

sys.exit(main())
