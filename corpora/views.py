"""What the sample site's news pages hold. From this folder: dql check views:FeedPage --from feed"""

from datetime import date

import dql


class Article(dql.View):
    title = dql.one("h2")
    link = dql.one("a.permalink", "::url(href)")
    published = dql.one("time", "@datetime", convert=date.fromisoformat)
    author = dql.optional(".byline")
    tags = dql.many(".tag")
    comments = dql.optional(".comments", "::number", convert=int)


class FeedPage(dql.View):
    heading = dql.one("h1")
    articles = dql.many("article.post", Article)
    has_more = dql.exists("#load-more-btn")
