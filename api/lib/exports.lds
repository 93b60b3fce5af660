{ global: gaspi_*; pgaspi_*; gaspix_*; pgaspix_*; local: *; };
