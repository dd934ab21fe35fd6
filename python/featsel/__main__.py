from featsel.cli import main

raise SystemExit(main())
