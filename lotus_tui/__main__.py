from lotus_tui.cli.main import main

main()
