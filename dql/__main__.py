from dql.cli.main import main

main()
