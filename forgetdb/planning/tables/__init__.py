"""The rules that know of an application's rows."""
