from loopd_check.cli import main

main()
