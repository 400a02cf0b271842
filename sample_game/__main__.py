import sys

from sample_game.main import main

sys.exit(main())
