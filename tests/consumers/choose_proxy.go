// Prints the proxy that Go would use for each URL in the arguments, or "direct". It makes no request.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
)

func main() {
	for _, url := range os.Args[1:] {
		request, err := http.NewRequest("GET", url, nil)
		if err != nil {
			log.Fatal(err)
		}
		proxy, err := http.ProxyFromEnvironment(request)
		if err != nil {
			log.Fatal(err)
		}
		if proxy == nil {
			fmt.Println("direct")
		} else {
			fmt.Println(proxy)
		}
	}
}
