import sys

from tgc._runner import main

sys.exit(main(sys.argv[1:]))
