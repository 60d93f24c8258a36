from nmsviz.cli import main

main()
