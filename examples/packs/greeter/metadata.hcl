app {
  url = "https://docs.python.org/3/library/http.server.html"
}

pack {
  name        = "greeter"
  description = "A web page, and a periodic job that looks at it."
  version     = "0.1.0"
}
