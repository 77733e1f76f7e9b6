from roomsight.cli import main

main()
