"""Small programs that load a driver, so that its crash or hang is not the doctor's.

One that is asked a question prints a line of JSON. One that fails to launch prints why, and exits with 1.
"""
