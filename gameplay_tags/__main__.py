from gameplay_tags.cli import main

main()
