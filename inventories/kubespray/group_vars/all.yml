http_proxy: http://proxy.example.com:3128
https_proxy: http://proxy.example.com:3128
additional_no_proxy: registry.example.com,.corp.example.com
