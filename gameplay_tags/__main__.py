from gameplay_tags.cli.commands import main

main()
