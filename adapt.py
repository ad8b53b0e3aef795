"""The second phase: accelerate launch adapt.py --model DIR --train FILE... --dev FILE --output DIR"""

import sys

from modeling_pnma.cli import main

if __name__ == "__main__":
    main(["adapt", *sys.argv[1:]])
