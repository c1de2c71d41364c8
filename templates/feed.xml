<?xml version="1.0" encoding="utf-8"?>
{# Atom requires dates, and the time of the build would make equal sources give unequal sites. #}
{% set latest = updated or "1970-01-01" %}
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ site.url }}</id>
<title>{{ site.title }}</title>
<updated>{{ latest }}T00:00:00Z</updated>
<link href="{{ site.url }}"/>
<link rel="self" href="{{ site.url }}feed.xml"/>
{% for essay in essays | reverse %}
<entry>
<id>{{ essay.url }}</id>
<title>{{ essay.summary.title[1] }}</title>
<link href="{{ essay.url }}"/>
<updated>{{ essay.page.date or latest }}T00:00:00Z</updated>
{% for author in essay.authors or [site.title] %}
<author><name>{{ author }}</name></author>
{% endfor %}
<summary>{{ essay.summary.abstract[1] }}</summary>
</entry>
{% endfor %}
</feed>
