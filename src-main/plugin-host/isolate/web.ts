import 'core-js/stable/atob'
import 'core-js/stable/btoa'
import 'core-js/stable/structured-clone'
import 'core-js/stable/url'
