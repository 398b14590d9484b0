"""What people do, a folder for each. The pages, the phone and the terminal all call these."""
