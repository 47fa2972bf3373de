from planrun.cli.main import main

main()
