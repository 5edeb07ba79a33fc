from pinf_tui.cli.main import main

main()
