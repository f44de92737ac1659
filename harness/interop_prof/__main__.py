"""`python -m interop_prof`, for callers that know the interpreter and not where its scripts are."""

import sys

from interop_prof.cli import main

sys.exit(main())
