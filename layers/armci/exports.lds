{ global: ARMCI_*; armci_*; local: *; };
