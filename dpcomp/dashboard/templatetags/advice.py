"""The adviser's sentences on a page."""

from django import template

from dpcomp.jobs.advice_message import message_of, worst_query_sentence

register = template.Library()
register.filter("advice_message", message_of)
register.filter("worst_query_sentence", worst_query_sentence)
