from planrun.cli.entry import main

main()
