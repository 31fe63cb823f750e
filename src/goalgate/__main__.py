from goalgate.cli.main import main

main()
