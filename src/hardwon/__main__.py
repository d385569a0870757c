from hardwon.cli.main import main

main()
