"""The DNS server that Docker gives each container at 127.0.0.11. Its arguments are NAME=ADDRESS pairs."""

import socket
import struct
import sys

addresses = dict(pair.encode().split(b"=") for pair in sys.argv[1:])
with socket.socket(type=socket.SOCK_DGRAM) as server:
    server.bind(("127.0.0.11", 53))
    print("listening", file=sys.stderr, flush=True)
    while True:
        query, client = server.recvfrom(512)
        address = socket.inet_aton(addresses[query[13 : 13 + query[12]]].decode())
        header = query[:2] + struct.pack("!5H", 0x8180, 1, 1, 0, 0)
        server.sendto(header + query[12:] + struct.pack("!3HIH", 0xC00C, 1, 1, 600, 4) + address, client)
