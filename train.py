"""The first phase: accelerate launch train.py --train FILE... --dev FILE --output DIR"""

import sys

from modeling_pnma.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
