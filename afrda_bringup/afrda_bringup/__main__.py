from afrda_bringup.cli import main

main()
