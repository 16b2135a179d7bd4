"""Print the proxy that urllib would use for each URL in the arguments, or "direct". It makes no request."""

import sys
from urllib.request import Request, getproxies_environment, proxy_bypass_environment

for request in map(Request, sys.argv[1:]):
    proxy = getproxies_environment().get(request.type)
    print(proxy if proxy and not proxy_bypass_environment(request.host) else "direct")
