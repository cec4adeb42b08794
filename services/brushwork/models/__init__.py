"""Networks and their stored formats. Shared by the services; imports none of them."""
