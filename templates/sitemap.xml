<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>{{ site.url }}</loc></url>
{% for essay in essays %}
<url><loc>{{ essay.url }}</loc>{% if essay.page.date %}<lastmod>{{ essay.page.date }}</lastmod>{% endif %}</url>
{% endfor %}
</urlset>
