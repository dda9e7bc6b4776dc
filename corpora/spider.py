import scrapy


class NewsSpider(scrapy.Spider):
    name = "news"

    def parse(self, response):
        for post in response.css("article.post"):
            yield {
                "title": post.css("h2 a::text").get(),
                "author": post.css(".byline::text").get(),
                "comments": post.css(".comments::text").get(),
            }
