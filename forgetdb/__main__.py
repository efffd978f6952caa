from forgetdb.cli import main

main()
