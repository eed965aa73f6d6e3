#!/bin/sh
# LNet self-test sends from the kernel, and goes on after its script has ended. Only this stops it.
LST_SESSION=4711 exec lst end_session
